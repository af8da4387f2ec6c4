{{ sample_products(ref('speaker_coordinates'), ref('int_sample_means'), ref('int_spaces')) }}
