{#
    dbt's own tables and views are built under a spare name and swapped in, with a dozen statements
    that take longer than most of our models do. DuckDB can replace a relation within a transaction,
    so these take two, and a model that fails still leaves its last good relation.

    They apply only while isophone is the root project. A user's project keeps dbt's own.
#}

{% materialization view, adapter='duckdb' %}
    {% set target = this.incorporate(type='view') %}
    {% call statement('main') %}
        {{ drop_existing() }} {{ create_view_as(target, sql) }}
    {% endcall %}
    {{ return(commit_model(target, post_hooks)) }}
{% endmaterialization %}

{% materialization table, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {% set target = this.incorporate(type='table') %}
    {% if model.language == 'sql' %}
        {% call statement('main') %}
            {{ drop_existing() }} {{ create_table_as(false, target, sql) }}
        {% endcall %}
    {% else %}
        {# Python writes through a connection of its own, outside the transaction. #}
        {% set spare = make_intermediate_relation(target) %}
        {% do drop_relation_if_exists(load_cached_relation(spare)) %}
        {% call statement('main', language='python') -%}
            {{ create_table_as(false, spare, compiled_code, 'python') }}
        {%- endcall %}
        {% call statement() %}
            {{ drop_existing() }} alter table {{ spare }} rename to {{ target.identifier }}
        {% endcall %}
    {% endif %}
    {{ return(commit_model(target, post_hooks)) }}
{% endmaterialization %}

{# An earlier release may have made a table of what is now a view, or the reverse. #}
{% macro drop_existing() %}
    {% set existing = load_cached_relation(this) %}
    {% if existing %} drop {{ existing.type }} {{ existing }}; {% endif %}
{% endmacro %}

{% macro commit_model(target, post_hooks) %}
    {{ run_hooks(post_hooks) }}
    {% do persist_docs(target, model) %}
    {% do adapter.commit() %}
    {{ return({'relations': [target]}) }}
{% endmacro %}
