with

embedded as (
    select encoder, clip_id
    from {{ ref('int_vectors') }}
    inner join {{ ref('int_encoders') }} using (encoder, vector_name)
    where part = 0
),

labelled as (
    select
        clips.* exclude (language, spans),
        clips.language as spoken_language,
        corpora.is_for_placing,
        {{ unit_value('clips', "if(clips.role = 'query', 'language', settings.unit)") }}
            as unit_value,
        not corpora.is_for_placing and (
            len(settings.languages || settings.unit_values) = 0
            or list_contains(settings.languages, clips.language)
            or list_contains(settings.unit_values, unit_value)
        ) as is_chosen
    from {{ ref('stg_clips') }} as clips
    inner join {{ ref('stg_corpora') }} as corpora using (role, corpus)
    cross join {{ ref('int_settings') }} as settings
)

select
    embedded.encoder,
    labelled.* exclude (is_chosen, unit_value),
    unit_value as language,
    role = 'reference' and is_chosen and unit_value is not null as is_in_study
from labelled
inner join embedded using (clip_id)
