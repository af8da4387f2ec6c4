{#
    Each model records which raw data and settings it was built from. Marts that disagree are a
    mixture of two builds, which `isophone status` and the report then say.
#}

{% macro open_build_log() %}
    create schema if not exists main_intermediate;
    create table if not exists main_intermediate.build_log (
        relation varchar, revision bigint, settings varchar, has_failed boolean
    );
    {% if execute %}
        create or replace temp table current_models as
        from (values
            {% for node in graph.nodes.values()
                if node.resource_type == 'model' and node.package_name == 'isophone'
                and node.config.materialized != 'ephemeral' %}
                ('{{ node.alias }}'){{ ',' if not loop.last }}
            {% endfor %}
        ) as models (relation);
        {# No model any more, so `isophone remove` would take it for a table of the user's. #}
        drop table if exists main_intermediate.int_atlas_credits;
        delete from main_intermediate.build_log
        where relation not in (select relation from current_models);
        insert into main_intermediate.build_log by name
        from current_models anti join main_intermediate.build_log using (relation);
    {% endif %}
{% endmacro %}

{% macro log_built() %}
    update main_intermediate.build_log
    set
        revision = (select value::bigint from raw.meta where key = 'revision'),
        settings = {{ isophone.given_settings('main_intermediate.build_log') }},
        has_failed = false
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
