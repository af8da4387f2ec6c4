select
    encoder,
    clip_id,
    clips.language,
    case when clips.gender in ('female', 'male') then clips.gender end as gender,
    {% for n in range(1, 6) %}
        any_value(scores[{{ n }}]) filter (method = 'pca') as pc{{ n }},
    {% endfor %}
    {% for n in range(1, 5) %}
        any_value(scores[{{ n }}]) filter (method = 'lda') as ld{{ n }},
    {% endfor %}
    any_value(scores[5]) filter (method = 'lda') as ld5
from {{ ref('int_clip_axes') }}
inner join {{ ref('int_clips') }} as clips using (encoder, clip_id)
where clips.role = 'reference'
group by all
order by encoder, clips.language, clip_id
