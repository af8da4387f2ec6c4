"""What is known of languages apart from their sound."""
