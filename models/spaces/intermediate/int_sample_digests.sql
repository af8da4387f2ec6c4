-- A clip's coordinates change with its vector, the space and the centre, so they stand for all three.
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
