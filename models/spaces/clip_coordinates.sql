select
    encoder,
    clip_id,
    clips.language,
    case when clips.gender in ('female', 'male') then clips.gender end as gender,
    {% for method, prefix in [('pca', 'pc'), ('lda', 'ld')] %}
        {% for n in range(1, 6) %}
            any_value(scores[{{ n }}]) filter (method = '{{ method }}') as {{ prefix }}{{ n }}
            {{- ',' if method == 'pca' or not loop.last }}
        {% endfor %}
    {% endfor %}
from {{ ref('int_clip_axes') }}
inner join {{ ref('int_clips') }} as clips using (encoder, clip_id)
where clips.role = 'reference'
group by all
order by encoder, clips.language, clip_id
