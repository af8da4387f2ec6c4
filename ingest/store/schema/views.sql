-- Every input row with its outcome: 'accepted', 'duplicate' or 'rejected'.
create or replace view raw.input_rows as
with

usable as not materialized (
    select
        recordings.* exclude (problem),
        corpora.layout,
        corpora.joins_words,
        corpora.is_for_placing,
        coalesce(recordings.problem, measurements.problem) as problem
    from raw.recordings
    inner join raw.corpora using (role, corpus)
    left join raw.measurements using (recording_id)
),

-- The atlas yields to the user's own label, and a placed set's label means nothing.
conflicts as (
    select
        role,
        recording_id,
        'the same audio is labelled ' || string_agg(distinct language, ' and ' order by language)
        as conflict
    from usable
    where role = 'reference' and layout != 'atlas' and problem is null
    group by role, recording_id
    having min(language) != max(language)
),

marked as (
    select source_id, path from usable
    where role = 'reference' and problem is null and coalesce(start_s, end_s, channel) is not null
),

own_sources as (
    select source_id from usable where role = 'reference' and layout != 'atlas' and problem is null
),

judged as not materialized (
    select usable.* exclude (problem), coalesce(usable.problem, conflicts.conflict) as reason
    from usable
    left join conflicts using (role, recording_id)
)

select *, 'rejected' as outcome from judged where reason is not null
union all
select
    *,
    case
        -- A file that was only found in a folder yields to the stretches that someone marked in it.
        when role = 'reference' and layout != 'atlas' and attributes is null
            and coalesce(start_s, end_s, channel) is null
            and (source_id in (select source_id from marked) or path in (select path from marked))
            then 'duplicate'
        -- However the user has cut a file, the atlas's clips of it yield to theirs.
        when layout = 'atlas' and source_id in (select source_id from own_sources) then 'duplicate'
        when row_number() over (
            partition by role, recording_id, case when role = 'query' then language end
            order by
                layout = 'atlas', is_for_placing, speaker nulls last, gender nulls last, corpus, path
        ) > 1 then 'duplicate'
        else 'accepted'
    end as outcome
from judged
where reason is null;

-- Input that was not embedded. `encoder` is NULL where the fault is in the input itself.
create or replace view raw.rejections as
select role, corpus, path, start_s, end_s, language, null::varchar as encoder, reason
from raw.input_rows
where outcome = 'rejected'
union all
select distinct
    inputs.role, inputs.corpus, inputs.path, inputs.start_s, inputs.end_s, inputs.language,
    failed.encoder, failed.reason
from (
    select clips.role, unnest(clips.recording_ids) as recording_id, failures.encoder, failures.reason
    from raw.failures
    inner join raw.clips using (clip_id)
) as failed
inner join raw.recordings as inputs using (role, recording_id);

-- Which speaker ids are one person. A name or a long code is the same person everywhere. A serial
-- id, such as `1`, `S01`, `Speaker A` or `interviewer`, is only unique within one language of one
-- corpus, so where several use it, `person` says which. A placed set never renames a reference's
-- speaker.
create or replace view raw.speakers as
with

ids as (
    select corpus, language, speaker, bool_or(role = 'reference') as is_reference
    from raw.recordings
    where speaker is not null and language is not null
    group by corpus, language, speaker
),

counted as (
    select
        corpus,
        language,
        speaker,
        regexp_full_match(
            lower(speaker),
            '\d{1,5}|[\pL ]*[ _#.-]*0*\d{1,3}[a-z]?|((speaker|spk|participant)[ _-]*)?[a-z]'
            || '|speaker|participant|consultant|informant|interviewer|interviewee|researcher'
            || '|narrator|child|mother|father|chi|mot|fat|inv|male|female|default|unknown'
        ) as is_serial,
        case
            when is_reference then count(distinct corpus) filter (is_reference) over anywhere
            else count(distinct corpus) over anywhere
        end as n_corpora,
        case
            when is_reference then count(*) filter (is_reference) over in_corpus
            else count(*) over in_corpus
        end as n_languages
    from ids
    window anywhere as (partition by speaker), in_corpus as (partition by speaker, corpus)
)

select
    corpus,
    language,
    speaker,
    is_serial,
    case
        when not is_serial or (n_corpora = 1 and n_languages = 1) then speaker
        when n_languages = 1 then speaker || ' (' || corpus || ')'
        when n_corpora = 1 then speaker || ' (' || language || ')'
        else speaker || ' (' || corpus || ', ' || language || ')'
    end as person
from counted;
