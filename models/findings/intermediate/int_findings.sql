with

used as (
    select encoder, clips.language, clips.person, clips.recorded_in as corpus, clips.preparation
    from {{ ref('int_clips') }} as clips
    inner join {{ ref('int_clip_selection') }} as selection using (encoder, clip_id)
    where clips.role = 'reference' and selection.status = 'used'
),

voices as (
    select encoder, language, person, count(*) as n_clips from used group by all
),

speakers as (
    select
        encoder,
        language,
        count(person) as n_speakers,
        sum(n_clips) filter (person is null) / sum(n_clips) as unknown_share,
        max(n_clips) filter (person is not null) / sum(n_clips) as largest_share
    from voices
    group by all
),

corpora as (
    select encoder, language, corpus, count(*) as n_clips from used group by all
),

main_corpora as (
    select encoder, language, first(corpus order by n_clips desc, corpus asc) as corpus
    from corpora
    group by all
),

-- The corpus that most languages come from, if it has two or more.
usual_corpora as (
    select encoder, corpus
    from main_corpora
    group by encoder, corpus
    having count(*) > 1
    qualify row_number() over (partition by encoder order by count(*) desc, corpus) = 1
),

foreign_shares as (
    select
        corpora.encoder,
        corpora.language,
        sum(n_clips) filter (corpora.corpus != usual.corpus) / sum(n_clips) as foreign_share
    from corpora
    inner join usual_corpora as usual using (encoder)
    group by all
),

sides as (
    select encoder, language_a as language, lda_cosine, variance_a as variance
    from {{ ref('int_speech_distances') }}
    union all
    select encoder, language_b as language, lda_cosine, variance_b as variance
    from {{ ref('int_speech_distances') }}
),

-- Half of a sample has twice its variance. Over fewer languages, a correlation is mostly noise.
halves as (
    select
        encoder,
        language,
        (var_samp(lda_cosine) - avg(variance)) / (var_samp(lda_cosine) + avg(variance))
            as correlation
    from sides
    group by all
    having count(variance) >= 5
),

findings (encoder, language, finding, value, detail) as (
    select
        encoder,
        language,
        'unknown speakers',
        unknown_share,
        format(
            '{:.0f}% of its clips have no speaker, so a few voices may make it seem further away.',
            100 * unknown_share
        )
    from speakers
    where unknown_share > 0.1
    union all
    select
        encoder,
        language,
        'few speakers',
        n_speakers,
        concat(
            'It has ', n_speakers, if(n_speakers = 1, ' speaker', ' speakers'),
            ', so a voice or a microphone can pass for how it sounds.'
        )
    from speakers
    where n_speakers < 5 and coalesce(unknown_share, 0) <= 0.1
    union all
    select
        encoder,
        language,
        'dominant speaker',
        largest_share,
        format('One speaker made {:.0f}% of its clips.', 100 * largest_share)
    from speakers
    where largest_share > 0.5 and n_speakers >= 5
    union all
    select
        encoder,
        language,
        'different corpus',
        foreign_share,
        format(
            '{:.0f}% of its clips are not from the corpus that most others come from, '
            || 'so recording style can pass for distance.',
            100 * foreign_share
        )
    from foreign_shares
    where foreign_share > 0.5
    union all
    select
        encoder,
        language,
        'two clusters',
        separation,
        format(
            'Its clips form two clusters, the smaller with {:.0f}% of them, '
            || 'so its centroid may stand for neither.',
            100 * smaller_share
        )
    from {{ ref('int_centroids') }}
    where separation is not null
    union all
    select
        encoder,
        language,
        'unstable position',
        round(correlation, 6),
        format(
            'Two halves of its sample would agree at only r = {:.2f} on how far the others are.',
            correlation
        )
    from halves
    where correlation < 0.75
    union all
    select
        encoder,
        language,
        'no direction',
        null,
        'Its sample cannot be told from the centre of the space, so it has no lda_cosine.'
    from {{ ref('int_samples') }}
    -- Where no language can be told from another, `build_notes` says so once.
    where not has_direction and (centre = 'atlas' or languages_differ is not false)
    union all
    select
        encoder,
        language,
        'word list',
        null,
        'It is single words, which show little of a language and sound like other word lists.'
    from used
    group by encoder, language
    having avg((preparation = 'joined')::integer) > 0.5
    union all
    select encoder, language, finding, value, detail from {{ ref('int_recording_findings') }}
)

-- What holds for much of the study singles nothing out, and `build_notes` says it once.
select
    findings.*,
    finding != 'no direction'
    and count(*) over (partition by encoder, finding) > greatest(2, spaces.n_languages / 10)
        as is_common
from findings
inner join {{ ref('spaces') }} as spaces using (encoder)
