{{ config(materialized='view') }}

with

pieces as (
    select
        role,
        corpus,
        language,
        clip_id,
        duration_s,
        generate_subscripts(spans, 1) as position,
        unnest(spans) as span
    from {{ ref('stg_clips') }}
),

-- Vectors that came with no audio have the path of their table, where there is nothing to hear.
files as (
    select
        role, corpus, language, source_id, min(path) as path, arg_min(container, path) as container
    from {{ ref('stg_recordings') }}
    inner join {{ ref('stg_corpora') }} as corpora using (role, corpus)
    where corpora.has_audio
    group by all
)

select
    pieces.role,
    pieces.language,
    pieces.clip_id,
    pieces.position,
    files.path,
    coalesce(span.start_s, 0) as start_s,
    -- A whole recording's stated end may lie beyond its last sample.
    case
        when count(*) over (partition by pieces.role, pieces.language, pieces.clip_id) = 1
            then round(coalesce(span.start_s, 0) + pieces.duration_s, 3)
        else span.end_s
    end as end_s,
    span.channel,
    files.container as archive_path
from pieces
left join files
    on
        (pieces.role, pieces.corpus, pieces.language, span.source_id)
        = (files.role, files.corpus, files.language, files.source_id)
