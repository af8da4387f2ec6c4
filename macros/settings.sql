{#
    An SQL expression for this build's settings, as JSON: those given as vars, or with none, those
    of the last build in `log`. The class `Settings` defines, checks and completes them.
#}
{% macro given_settings(log) %}
    {% set given = {} %}
    {% for name in [
        'recipe', 'encoder', 'vector', 'unit', 'languages', 'groups', 'seed',
        'min_clips', 'max_clips', 'outlier_share', 'correct_noise', 'silhouette_metric',
        'shrinkage', 'ignore_microphones', 'balance_languages', 'use_atlas',
        'word_list', 'keep_loans', 'fid_sample_size', 'n_resamples', 'n_permutations',
    ] if var(name, none) is not none %}
        {% do given.update({name: var(name)}) %}
    {% endfor %}
    {% if given %}
        {{ isophone.sql_text(tojson(given, sort_keys=true)) }}
    {% else %}
        coalesce((select settings from {{ log }} where relation = 'int_settings'), '{}')
    {% endif %}
{% endmacro %}

{% macro sql_text(text) -%}
    '{{ text | replace("'", "''") }}'
{%- endmacro %}
