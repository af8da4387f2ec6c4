{% set indo_european, classical_indo_european, artificial = 'indo1319', 'clas1257', 'arti1236' %}

with recursive

languoids as (
    select * exclude (iso_639_3), true as is_official from {{ ref('stg_glottolog') }}
    union all by name
    select *, false as is_official from {{ ref('stg_built_in_glottolog') }}
),

-- A lineage comes from one tree: the ingested release if that has the languoid, else the built-in.
ancestors as (
    select glottocode as descendant, 0 as steps_up, *
    from languoids
    where glottocode in (select glottocode from {{ ref('int_language_identities') }})
    qualify is_official = max(is_official) over (partition by glottocode)
    union all
    select ancestors.descendant, ancestors.steps_up + 1 as steps_up, languoids.*
    from ancestors
    inner join languoids
        on ancestors.parent = languoids.glottocode and ancestors.is_official = languoids.is_official
),

lineages as (
    select
        descendant,
        list(glottocode order by steps_up desc) as classification,
        arg_max(name, steps_up) as top_name,
        arg_max(level, steps_up) as top_level,
        arg_max(name, steps_up) filter (
            glottocode not in ('{{ indo_european }}', '{{ classical_indo_european }}')
        ) as branch
    from ancestors
    group by descendant
),

-- An isolate is a family of one, so two isolates differ in family and its dialects do not.
ancestries as (
    select
        descendant as glottocode,
        top_name as family,
        if(classification[1] = '{{ indo_european }}', coalesce(branch, family), family)
            as subfamily,
        classification[1] not in (
            '{{ artificial }}',
            'book1242',  -- Bookkeeping
            'mixe1287',  -- Mixed Language
            'pidg1258',  -- Pidgin
            'sign1238',  -- Sign Language
            'spee1234',  -- Speech Register
            'unat1236',  -- Unattested
            'uncl1493'  -- Unclassifiable
        ) as is_genealogical,
        top_level = 'language' as is_isolate,
        classification
    from lineages
    -- A few built-in dialects lack their language.
    where top_level != 'dialect'
),

-- A dialect with no place of its own has its language's. Glottolog puts Esperanto in northern
-- France, which is no homeland.
places as (
    select
        descendant as glottocode,
        arg_min(latitude, steps_up) filter (classification[1] != '{{ artificial }}') as latitude,
        arg_min(longitude, steps_up) filter (classification[1] != '{{ artificial }}') as longitude,
        arg_min(nullif(macroarea, ''), steps_up) as macroarea
    from ancestors
    inner join lineages using (descendant)
    where steps_up = 0 or level != 'family'
    group by descendant
)

select
    purpose,
    language,
    identities.name,
    glottocode,
    ancestries.family,
    ancestries.subfamily,
    ancestries.is_genealogical,
    ancestries.is_isolate,
    if(identities.is_unlocated, null, coalesce(identities.given_latitude, places.latitude))
        as latitude,
    if(identities.is_unlocated, null, coalesce(identities.given_longitude, places.longitude))
        as longitude,
    identities.has_borrowed_place,
    places.macroarea,
    ancestries.classification,
    identities.base_language,
    word_lists.asjp_doculect,
    word_lists.no_word_list_reason
from {{ ref('int_language_identities') }} as identities
inner join {{ ref('int_word_list_choices') }} as word_lists using (purpose, language)
left join ancestries using (glottocode)
left join places using (glottocode)
order by purpose, language
