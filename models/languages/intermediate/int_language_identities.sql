with

units as (
    select
        clips.language,
        settings.unit != 'language' as is_unit,
        bool_or(clips.is_in_study) as is_in_study,
        list(distinct clips.spoken_language) filter (clips.is_in_study) as spoken_languages
    from {{ ref('int_clips') }} as clips
    cross join {{ ref('int_settings') }} as settings
    where clips.role = 'reference' and clips.language is not null
    group by all
),

placeable as (
    select language from {{ ref('stg_languages') }}
    union
    select language from {{ ref('stg_clips') }}
    union
    select language from {{ ref('stg_encoder_labels') }}
    union
    select unnest(languages) as language from {{ ref('stg_atlases') }}
),

subjects as (
    select
        'study' as purpose,
        language,
        is_unit,
        if(len(spoken_languages) = 1, spoken_languages[1], null) as spoken_language
    from units
    where is_in_study
    union all
    select 'placement' as purpose, language, false as is_unit, language as spoken_language
    from placeable
),

-- Format 1 kept no label with an override, only the key that the label was read as.
unit_names as (
    select language, [lower(language), resolve_language(language).language] as format_1_keys
    from units
    where is_unit
),

-- An override that names a village is for that village, and for no language of the study.
unit_overrides as (
    select
        overrides.* replace (unit_names.language as language),
        'study' as purpose,
        overrides.language as stored_as
    from unit_names
    inner join {{ ref('stg_language_overrides') }} as overrides
        on coalesce(
            unit_names.language = overrides.label,
            list_contains(unit_names.format_1_keys, overrides.language)
        )
    qualify row_number() over (partition by unit_names.language order by overrides.language) = 1
),

-- A unit inherits from its one language, unless it has a glottocode of its own.
resolved as (
    select
        subjects.*,
        own as own_override,
        resolve_language(if(own.glottocode is null, subjects.spoken_language, null)) as spoken
    from subjects
    left join unit_overrides as own using (purpose, language)
),

overridden as (
    select
        resolved.purpose,
        resolved.language,
        resolved.spoken,
        if(
            resolved.is_unit,
            coalesce(resolved.own_override.name, resolved.language),
            inherited.name
        ) as given_name,
        coalesce(resolved.own_override.glottocode, inherited.glottocode) as given_glottocode,
        -- An override outranks the manifest, unless it is for the whole language of a village.
        case
            when resolved.own_override.latitude is not null
                then [resolved.own_override.latitude, resolved.own_override.longitude]
            when recorded.latitude is not null and (resolved.is_unit or inherited.latitude is null)
                then [recorded.latitude, recorded.longitude]
            else [inherited.latitude, inherited.longitude]
        end as given_place,
        resolved.is_unit
        and coalesce(resolved.own_override.latitude, recorded.latitude) is null
        and resolved.own_override.glottocode is null as has_borrowed_place,
        coalesce(resolved.own_override.asjp_doculect, inherited.asjp_doculect) as given_doculect,
        -- The language whose family, place and word list apply.
        if(
            given_glottocode is null or given_glottocode = resolved.spoken.glottocode,
            resolved.spoken,
            resolve_language(given_glottocode)
        ) as described
    from resolved
    left join {{ ref('int_manifest_places') }} as recorded using (purpose, language)
    left join unit_overrides as taken
        on resolved.purpose = taken.purpose and resolved.spoken.language = taken.stored_as
    left join {{ ref('stg_language_overrides') }} as inherited
        on resolved.spoken.language = inherited.language and taken.stored_as is null
    qualify row_number() over (partition by resolved.purpose, resolved.language) = 1
),

official_codes as (
    select iso_639_3, max(glottocode) as glottocode from {{ ref('stg_glottolog') }} group by all
),

identified as (
    select
        overridden.*,
        coalesce(given_glottocode, official_codes.glottocode, spoken.glottocode) as glottocode,
        -- An ingested release may have a glottocode that the built-in tables lack.
        coalesce(described.is_known, false) or official.glottocode is not null as is_known,
        if(described.is_known, described.name, coalesce(official.name, described.name))
            as described_name
    from overridden
    left join official_codes on spoken.language = official_codes.iso_639_3
    left join {{ ref('stg_glottolog') }} as official on given_glottocode = official.glottocode
)

select
    purpose,
    language,
    -- A label of the user's keeps its name, and a known language keeps its encoder label.
    coalesce(given_name, if(spoken.is_known, described_name, spoken.name)) as name,
    coalesce(if(spoken.is_known, spoken.base_language, described.base_language), language)
        as base_language,
    glottocode,
    is_known,
    described.language as described_language,
    described_name,
    given_place[1] as given_latitude,
    given_place[2] as given_longitude,
    has_borrowed_place,
    -- Among villages that have places of their own, the language's would be a wrong one.
    has_borrowed_place and bool_or(not has_borrowed_place and given_latitude is not null)
        over (partition by purpose, spoken.language) as is_unlocated,
    given_doculect,
    if(purpose = 'study', settings.word_list, 'standard') as word_list_rule
from identified
cross join {{ ref('int_settings') }} as settings
