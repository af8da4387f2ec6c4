{# Haversine distance on a sphere of the Earth's mean radius. The last factor keeps rounding from
   taking antipodes out of the domain of asin. #}
{% macro great_circle_km(a, b) -%}
    2 * 6371.0088 * asin(sqrt(
        (1 - cos(radians({{ a }}.latitude - {{ b }}.latitude))) / 2
        + cos(radians({{ a }}.latitude)) * cos(radians({{ b }}.latitude))
        * (1 - cos(radians({{ a }}.longitude - {{ b }}.longitude))) / 2
    ) * (1 - 1e-15))
{%- endmacro %}

{# Stored views and macros must not name the file's catalog, or renaming the file breaks them. #}
{% macro portable(relation) -%}
    {{ relation.include(database=false) }}
{%- endmacro %}

{# One of a clip's attributes, or NULL if it has none. `clips` is from stg_clips or raw.clips.
   Views use this, and in DuckDB 1.1 the plain `attributes[name]` would give a list. #}
{% macro attribute(clips, name) -%}
    nullif(
        map_values({{ clips }}.attributes)[
            list_position(map_keys({{ clips }}.attributes), {{ name }})
        ],
        ''
    )
{%- endmacro %}

{# A clip's value of a unit of analysis, or NULL if it has none. #}
{% macro unit_value(clips, unit) -%}
    case {{ unit }}
        when 'language' then {{ clips }}.language
        when 'speaker' then {{ clips }}.person
        when 'gender' then {{ clips }}.gender
        when 'corpus' then {{ clips }}.corpus
        else {{ attribute(clips, unit) }}
    end
{%- endmacro %}

{# Half of Student's 90% interval for the mean of a column. From five degrees of freedom on, a
   series gives the quantile to two decimals. #}
{% macro half_interval(column) -%}
    stddev_samp({{ column }}) / sqrt(count(*)) * coalesce(
        [6.314, 2.920, 2.353, 2.132][count(*) - 1],
        1.645 + 1.524 / (count(*) - 1) + 1.63 / (count(*) - 1) ^ 2
    )
{%- endmacro %}
