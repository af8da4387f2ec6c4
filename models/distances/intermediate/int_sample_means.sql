with

-- A recipe that keeps the noise takes the plain cosine, in `int_speech_distances`.
spaces as (
    select spaces.*
    from {{ ref('int_spaces') }} as spaces
    cross join {{ ref('int_settings') }} as settings
    where settings.correct_noise
)

select * from ({{ sample_means(ref('speaker_coordinates'), 'spaces') }})
