with

floors as (
    select encoder, language_a as language, fid, sample_size
    from {{ ref('int_fid') }}
    where language_a = language_b
),

table_floors as (
    select encoder, median(fid) as fid_floor, any_value(sample_size) as fid_sample_size
    from floors
    group by encoder
),

pairs as (
    select
        encoder,
        language_a,
        language_b,
        speech.lda_cosine,
        speech.lda_cosine_low,
        speech.lda_cosine_high,
        speech.raw_cosine,
        fid.fid,
        table_floors.fid_floor,
        table_floors.fid_sample_size,
        reference.geographic_km,
        reference.lexical_ldnd,
        reference.n_shared_concepts,
        reference.same_family,
        spaces.space_size,
        nullif(concat_ws(
            '; ',
            case
                when not speech.has_plane then 'no lda_cosine: the space has only one axis'
                when speech.lda_cosine is null and not spaces.languages_differ
                    then 'no lda_cosine: these ' || settings.nouns || ' cannot be told apart'
                when speech.lda_cosine is null
                    then 'no lda_cosine: one of them cannot be told from the centre'
                when not settings.correct_noise then 'no interval: this recipe keeps the noise'
            end,
            case when fid.fid is null then 'no fid: one of them has fewer than 10 clips' end,
            case
                when reference.geographic_km is null then 'no geographic_km: coordinates unknown'
            end,
            case
                when reference.shares_word_list then 'no lexical_ldnd: they share one word list'
                when reference.lexical_ldnd is null then 'no lexical_ldnd: a word list is missing'
            end
        ), '') as note,
        speech.has_plane and speech.lda_cosine is null as says_little,
        a.name as name_a,
        b.name as name_b
    from {{ ref('int_speech_distances') }} as speech
    inner join {{ ref('int_reference_distances') }} as reference using (language_a, language_b)
    inner join {{ ref('spaces') }} as spaces using (encoder)
    left join {{ ref('int_fid') }} as fid using (encoder, language_a, language_b)
    left join table_floors using (encoder)
    inner join {{ ref('int_language_facts') }} as a on language_a = a.language
    inner join {{ ref('int_language_facts') }} as b on language_b = b.language
    cross join {{ ref('int_settings') }} as settings
)

select * from pairs
union all
select
    * replace (
        language_b as language_a, language_a as language_b, name_b as name_a, name_a as name_b
    )
from pairs
