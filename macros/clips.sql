{# What the models and code outside a build both need to know of clips. #}

{# raw.clips with the person that each speaker id stands for. #}
{% macro clips_with_persons(clips, speakers) %}
    select
        role,
        corpus,
        -- An atlas is one corpus here, but its clips were recorded for several.
        coalesce({{ attribute('clips', "'atlas_corpus'") }}, corpus) as recorded_in,
        clip_id,
        language,
        speaker,
        speakers.person,
        gender,
        attributes,
        duration_s,
        preparation,
        spans,
        len(recording_ids) as n_recordings
    from {{ clips }} as clips
    natural left join (select * exclude (is_serial) from {{ speakers }}) as speakers
{% endmacro %}

{# From here on `language` is the unit of analysis. `settings` is as `int_settings`. #}
{% macro labelled_clips(clips, corpora, settings) %}
    select
        * exclude (unit_value, is_chosen),
        unit_value as language,
        role = 'reference' and is_chosen and unit_value is not null as is_in_study
    from (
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
        from {{ clips }} as clips
        inner join {{ corpora }} as corpora using (role, corpus)
        cross join {{ settings }} as settings
    )
{% endmacro %}

{# A row for each part of each clip's vector. `encoders` says which vector, in the column `choice`.
   The halves of `both` stay in two rows, since a join would hold every vector in memory. #}
{% macro chosen_vectors(embeddings, encoders, choice) %}
    select
        encoder,
        clip_id,
        case
            when encoders.{{ choice }} = 'both'
                then list_position(vector_names, embeddings.vector_name) - 1
            else 0
        end as part,
        vector
    from {{ embeddings }} as embeddings
    inner join {{ encoders }} as encoders using (encoder)
    where
        embeddings.vector_name = encoders.{{ choice }}
        or encoders.{{ choice }} = 'both' and part < 2
{% endmacro %}

{# Where to listen to each clip, for each role and label. #}
{% macro clip_spans(clips, recordings, corpora) %}
    with

    pieces as (
        select
            role, corpus, language, clip_id, duration_s,
            generate_subscripts(spans, 1) as position, unnest(spans) as span
        from {{ clips }}
    ),

    -- Vectors that came with no audio have the path of their table, where there is nothing to hear.
    files as (
        select
            role, corpus, language, source_id,
            min(path) as path, arg_min(container, path) as container
        from {{ recordings }}
        inner join {{ corpora }} using (role, corpus)
        where {{ has_audio() }}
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
        on (pieces.role, pieces.corpus, pieces.language, span.source_id)
        = (files.role, files.corpus, files.language, files.source_id)
{% endmacro %}

{% macro has_audio() -%}
    layout not in ('atlas', 'embeddings')
{%- endmacro %}

{# The rows of `language_acoustics`, from clips with their measures. #}
{% macro mean_acoustics(clips) %}
    {% set prosody = [
        'pitch_range_semitones', 'pitch_movement_semitones_per_s', 'syllables_per_s',
        'rhythm_modulation_hz', 'rhythm_contrast_db',
    ] %}
    with

    recording as (
        select
            encoder,
            language,
            count(*) as n_clips,
            median(columns('noise_dbfs|snr_db|bandwidth_hz|clipped_percent|loudness_lufs'))
        from {{ clips }}
        where snr_db is not null
        group by encoder, language
    ),

    -- The clips of unknown speakers count together as one speaker.
    speakers as (
        select encoder, language, avg(columns('{{ prosody | join("|") }}'))
        from {{ clips }}
        where preparation != 'joined' and syllables_per_s is not null
        group by encoder, language, person
    ),

    prosody as (
        select
            {% for name in prosody %}
                round(avg({{ name }}), 6) as {{ name }},
                round(avg({{ name }}) - {{ half_interval(name) }}, 6) as {{ name }}_low,
                round(avg({{ name }}) + {{ half_interval(name) }}, 6) as {{ name }}_high,
            {% endfor %}
            encoder,
            language
        from speakers
        group by encoder, language
    )

    select * from recording left join prosody using (encoder, language)
{% endmacro %}
