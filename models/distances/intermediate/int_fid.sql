with

samples as (
    select
        encoder,
        language,
        list(vector order by position) filter (use = 'pairs') as vectors,
        list(vector order by position) filter (use = 'floor 1') as first_speakers,
        list(vector order by position) filter (use = 'floor 2') as other_speakers
    from {{ ref('int_fid_samples') }}
    inner join {{ ref('int_study_vectors') }} using (encoder, language, clip_id)
    group by encoder, language
),

-- A cross join hands the function one language's pairs at a time. A join on a condition would hand
-- it 2,048 pairs of samples at once, which takes gigabytes.
pairs as materialized (
    select
        a.encoder,
        a.language as language_a,
        b.language as language_b,
        case
            when a.encoder = b.encoder and a.language < b.language
                then frechet_distance(a.vectors, b.vectors)
        end as fid,
        len(a.vectors)::integer as sample_size
    from samples as a
    cross join samples as b
)

select * from pairs where fid is not null
union all
select
    encoder,
    language as language_a,
    language as language_b,
    frechet_distance(first_speakers, other_speakers) as fid,
    len(vectors)::integer as sample_size
from samples
