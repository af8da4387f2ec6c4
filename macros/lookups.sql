{# What the table macros that are stored in the warehouse have in common. #}

{#
    A relation, for a macro that has the parameter `warehouse`. DuckDB looks a macro's tables up in
    the database in use, and not in the macro's own. So the macro checks that the build which made
    it is that database's. It must not name the file's catalog, or renaming the file would break it.
#}
{% macro stored(relation) -%}
    (
        select *
        from query(concat(
            'from ', '"' || replace(warehouse::varchar, '"', '""') || '".',
            '{{ relation.schema }}.{{ relation.identifier }}'
        ))
        where case
            when warehouse is null and not exists (
                from main_intermediate.build_log where invocation = '{{ invocation_id }}'
            ) then error(
                'This macro is of another warehouse than the one in use. '
                || 'Give it the name that you attached its own under, as in warehouse := ''other''.'
            )
            else true
        end
    )
{%- endmacro %}

{# As `fold_name` in Python. #}
{% macro folded(text) -%}
    trim(regexp_replace(
        strip_accents(lower(translate({{ text }}, '’ʼ', ''''''))), '[\s_-]+', ' ', 'g'
    ))
{%- endmacro %}

{# The error for a `text` that is in none of these rows of `int_language_names`. #}
{% macro unknown_name(names, text, nouns) -%}
    error(concat('There is no ', {{ text }}, ' among the {{ nouns }}.', (
        select ' The nearest name is ' || case
            when n.is_family then 'the family ' || n.spelling
            else concat(n.name, ' (' || nullif(n.language, n.name) || ')')
        end || '.'
        from {{ names }} as n
        order by
            jaro_winkler_similarity(n.folded, {{ folded(text) }}) desc, n.precedence, n.language
        limit 1
    )))
{%- endmacro %}

{# The key of the one language that `text` names, by the rules of isophone/warehouse/names.py. #}
{% macro language_named(names, text, nouns) -%}
    (
        select case count(distinct best.language)
            when 0 then {{ unknown_name('(from ' ~ names ~ ' where not is_family)', text, nouns) }}
            when 1 then min(best.language)
            else error(concat(
                {{ text }}, ' could be ', string_agg(distinct best.language, ' or '),
                '. Give one of those.'
            ))
        end
        from (
            select n.language
            from {{ names }} as n
            where (n.spelling = {{ text }} or n.folded = {{ folded(text) }}) and not n.is_family
            qualify rank() over (order by n.spelling != {{ text }}, n.precedence) = 1
        ) as best
    )
{%- endmacro %}
