{{ speaker_means(ref('int_used_points')) }}
