with

means as (
    select encoder, language, round(avg(columns('^(pc|ld)\d$')), 10)
    from {{ ref('clip_coordinates') }}
    group by encoder, language
)

select means.*, centroids.discriminants
from means
inner join {{ ref('int_centroids') }} as centroids using (encoder, language)
order by encoder, language
