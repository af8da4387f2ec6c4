with

clips as (
    select clips.encoder, clips.language, clips.person, clips.preparation, acoustics.*
    from {{ ref('int_clips') }} as clips
    inner join {{ ref('int_clip_selection') }} as selection using (encoder, clip_id)
    inner join {{ ref('stg_acoustics') }} as acoustics using (clip_id)
    where clips.role = 'reference' and selection.status = 'used'
),

means as (
    {{ mean_acoustics('clips') }}
)

select * from means order by encoder, language
