{# Haversine distance on a sphere of the Earth's mean radius. The last factor keeps rounding from
   taking antipodes out of the domain of asin. #}
{% macro great_circle_km(a, b) -%}
    2 * 6371.0088 * asin(sqrt(
        (1 - cos(radians({{ a }}.latitude - {{ b }}.latitude))) / 2
        + cos(radians({{ a }}.latitude)) * cos(radians({{ b }}.latitude))
        * (1 - cos(radians({{ a }}.longitude - {{ b }}.longitude))) / 2
    ) * (1 - 1e-15))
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

{# A clip's value of a unit of analysis, or NULL if it lacks any of the unit's columns. #}
{% macro unit_value(clips, unit) -%}
    {% set cells %}[
        case part
            when 'language' then {{ clips }}.language
            when 'speaker' then {{ clips }}.person
            when 'gender' then {{ clips }}.gender
            when 'corpus' then {{ clips }}.corpus
            else {{ attribute(clips, 'part') }}
        end
        for part in string_split({{ unit }}, ',')
    ]{% endset -%}
    case when list_count({{ cells }}) = len({{ cells }})
        then array_to_string({{ cells }}, '/')
    end
{%- endmacro %}

{# Turns a column `points`, of lists of lists, into their `mean` and its squared standard `error`.
   Unnested, the means of many speakers could not spill to disk, and would take far longer. #}
{% macro with_means(groups) %}
    select
        * exclude (n_points, square),
        greatest(square - list_dot_product(mean, mean), 0) / nullif(n_points - 1, 0) as error
    from (
        select
            * exclude (points),
            len(points) as n_points,
            list_avg([list_dot_product(one, one) for one in points::double[][]]) as square,
            [list_avg([one[n] for one in points]) for n in range(1, len(points[1]) + 1)] as mean
        from {{ groups }}
    )
{% endmacro %}

{# Student's t for a 90% interval. From five degrees of freedom on, this is good to two decimals. #}
{% macro t_quantile(freedom) -%}
    (1.645 + 1.524 / {{ freedom }} + 1.63 / {{ freedom }} ^ 2)
{%- endmacro %}

{# Half of that interval for the mean of a column. #}
{% macro half_interval(column) -%}
    stddev_samp({{ column }}) / sqrt(count(*)) * coalesce(
        [6.314, 2.920, 2.353, 2.132][count(*) - 1], {{ t_quantile('(count(*) - 1)') }}
    )
{%- endmacro %}

{# What two rows of language facts say of the pair. #}
{% macro pair_facts(a, b) -%}
    {{ a }}.language as language_a,
    {{ b }}.language as language_b,
    {{ a }}.latitude = {{ b }}.latitude and {{ a }}.longitude = {{ b }}.longitude
        as shares_coordinates,
    -- Two villages that are only known to be of one language are not 0 km apart.
    case
        when not (shares_coordinates and {{ a }}.has_borrowed_place and {{ b }}.has_borrowed_place)
            then {{ great_circle_km(a, b) }}
    end as geographic_km,
    case
        when {{ a }}.is_genealogical and {{ b }}.is_genealogical
            then {{ a }}.family = {{ b }}.family
    end as same_family,
    {{ a }}.asjp_doculect = {{ b }}.asjp_doculect as shares_word_list,
    case when not shares_word_list then {{ a }}.asjp_doculect end as doculect_a,
    case when not shares_word_list then {{ b }}.asjp_doculect end as doculect_b
{%- endmacro %}
