{#
    Each model records which raw data and settings it was built from. Marts that disagree are a
    mixture of two runs of plain dbt, which `isophone status` and the report then say.
#}

{% macro open_build_log() %}
    {% if execute %}
        {% set models = [] %}
        {% for node in graph.nodes.values()
            if node.resource_type == 'model' and node.package_name == 'isophone' %}
            {% do models.append(node.alias) %}
        {% endfor %}
        {% set retired = run_query("
            create schema if not exists main_intermediate;
            create table if not exists main_intermediate.build_log (
                relation varchar, revision bigint, settings varchar, has_failed boolean
            );
            alter table main_intermediate.build_log add column if not exists invocation varchar;
            select if(table_type = 'VIEW', 'view', 'table'), table_schema, table_name
            from information_schema.tables
            semi join main_intermediate.build_log on table_name = relation
            where table_catalog = current_database() and table_name not in " ~ models ~ "
                and table_schema in ('main_intermediate', 'main_staging')
        ") %}
        {# `isophone remove` would take an earlier version's models for tables of the user's. #}
        {% for kind, schema, name in retired %}
            drop {{ kind }} {{ adapter.quote(schema) }}.{{ adapter.quote(name) }};
        {% endfor %}
        delete from main_intermediate.build_log where relation not in {{ models }};
        insert into main_intermediate.build_log (relation)
        select unnest({{ models }}) except select relation from main_intermediate.build_log;
    {% endif %}
{% endmacro %}

{% macro log_built() %}
    update main_intermediate.build_log
    set
        revision = (select value::bigint from raw.meta where key = 'revision'),
        settings = {{ isophone.given_settings('main_intermediate.build_log') }},
        has_failed = false,
        invocation = '{{ invocation_id }}'
    where relation = '{{ this.identifier }}'
{% endmacro %}

{# A model that fails its tests has been built, but is not to be trusted. #}
{% macro log_failures(results) %}
    {% set failed = [] %}
    {% for result in results
        if result.status in ('error', 'fail') and result.node.package_name == 'isophone' %}
        {% do failed.append(
            result.node.unique_id if result.node.resource_type == 'model'
            else result.node.depends_on.nodes | last
        ) %}
    {% endfor %}
    {% if failed %}
        update main_intermediate.build_log set has_failed = true
        where 'model.isophone.' || relation in ('{{ failed | join("', '") }}')
    {% endif %}
{% endmacro %}
