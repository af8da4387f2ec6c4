{{ config(
    materialized='table_function',
    parameters=['target', 'k := 5', 'encoder := null', 'warehouse := null'],
    persist_docs={'relation': false, 'columns': false},
) }}

with

-- Columns are renamed here because the parameter `encoder` would shadow them.
encoder_choices (encoder_name, is_default) as (
    select s.encoder, s.is_default from {{ stored(ref('spaces')) }} as s
),

names as (
    select * from {{ stored(ref('int_language_names')) }} where role = 'study'
),

chosen as (
    select
        {{ language_named('names', 'target', 'languages of this study') }} as language,
        coalesce(
            (
                select encoder_name from encoder_choices
                where encoder_name = encoder::varchar or (encoder is null and is_default)
            ),
            error(concat('No encoder ', encoder, ' here. The table `spaces` lists them.'))
        ) as encoder_name
),

ranked as (
    select
        row_number() over (order by d.lda_cosine nulls last, d.raw_cosine, d.language_b) as rank,
        d.language_b as neighbor,
        l.name,
        l.subfamily,
        d.lda_cosine,
        d.lda_cosine_low,
        d.lda_cosine_high,
        d.raw_cosine,
        d.geographic_km,
        d.lexical_ldnd,
        d.same_family,
        d.space_size,
        d.encoder
    from chosen
    inner join {{ stored(ref('language_distances')) }} as d
        on chosen.language = d.language_a and chosen.encoder_name = d.encoder
    inner join {{ stored(ref('languages')) }} as l on d.language_b = l.language
    qualify not bool_and(d.says_little) over ()
)

select * from ranked where rank <= k order by rank
