-- A clip's coordinates stand for its vector, the space and the centre, since they change with each.
select
    encoder,
    language,
    md5(concat_ws(
        ':', encoder, language, any_value(settings.isophone_version),
        sum(hash(clip_id, speaker, duration_s, preparation, coordinates))
    )) as digest
from {{ ref('int_used_points') }}
cross join {{ ref('int_settings') }} as settings
group by encoder, language
