{#
    The two means over every clip take much of a build, so they are incremental models. A row stands
    for as long as `int_sample_digests` has its digest, and only the other languages are computed.
#}

{% macro forget_changed() %}
    {% if is_incremental() %}
        delete from {{ this }}
        where digest not in (select digest from {{ ref('int_sample_digests') }})
    {% endif %}
{% endmacro %}

{# The rows of `clips` whose language this model lacks. #}
{% macro not_yet_built(clips) %}
    select clips.*
    from {{ clips }} as clips
    inner join {{ ref('int_sample_digests') }} as digests using (encoder, language)
    {% if is_incremental() %}
        where digests.digest not in (select digest from {{ this }})
    {% endif %}
{% endmacro %}
