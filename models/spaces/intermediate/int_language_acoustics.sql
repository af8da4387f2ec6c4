{% set prosody = [
    'pitch_range_semitones', 'pitch_movement_semitones_per_s', 'syllables_per_s',
    'rhythm_modulation_hz', 'rhythm_contrast_db',
] %}

with

clips as (
    select clips.encoder, clips.language, clips.person, clips.preparation, acoustics.*
    from {{ ref('int_clips') }} as clips
    inner join {{ ref('int_clip_selection') }} as selection using (encoder, clip_id)
    inner join {{ ref('stg_acoustics') }} as acoustics using (clip_id)
    where clips.role = 'reference' and selection.status = 'used'
),

recording as (
    select
        encoder,
        language,
        count(*) as n_clips,
        median(noise_dbfs) as noise_dbfs,
        median(snr_db) as snr_db,
        median(bandwidth_hz) as bandwidth_hz,
        median(clipped_percent) as clipped_percent,
        median(loudness_lufs) as loudness_lufs
    from clips
    group by encoder, language
),

-- The clips of unknown speakers count together as one speaker.
speakers as (
    select
        {% for measure in prosody %}
            avg({{ measure }}) as {{ measure }},
        {% endfor %}
        encoder,
        language
    from clips
    where preparation != 'joined' and syllables_per_s is not null
    group by encoder, language, person
),

prosody as (
    select
        {% for measure in prosody %}
            round(avg({{ measure }}), 6) as {{ measure }},
            round(avg({{ measure }}) - {{ half_interval(measure) }}, 6) as {{ measure }}_low,
            round(avg({{ measure }}) + {{ half_interval(measure) }}, 6) as {{ measure }}_high,
        {% endfor %}
        encoder,
        language
    from speakers
    group by encoder, language
)

select * from recording left join prosody using (encoder, language)
