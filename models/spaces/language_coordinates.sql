with

means as (
    select encoder, language, round(avg(columns('^(pc|ld)\d$')), 10)
    from {{ ref('clip_coordinates') }}
    group by encoder, language
)

select means.*, centroids.lda_centroid[1:spaces.n_discriminants] as discriminants
from means
inner join {{ ref('int_centroids') }} as centroids using (encoder, language)
inner join {{ ref('int_spaces') }} as spaces using (encoder)
order by encoder, language
