with

samples as (
    select
        language,
        max(n_clips) as n_clips,
        max(n_speakers) as n_speakers,
        bool_or(is_analysed) as is_analysed
    from {{ ref('language_samples') }}
    group by all
)

select
    language,
    facts.name,
    facts.glottocode,
    facts.family,
    facts.subfamily,
    facts.macroarea,
    facts.latitude,
    facts.longitude,
    facts.asjp_doculect,
    facts.no_word_list_reason,
    samples.n_clips,
    samples.n_speakers,
    samples.is_analysed,
    facts.is_contact
from {{ ref('int_language_facts') }} as facts
inner join samples using (language)
order by language
