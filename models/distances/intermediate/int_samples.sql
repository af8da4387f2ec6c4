{{ sample_lengths(ref('int_sample_means'), ref('int_products'), ref('int_spaces')) }}
