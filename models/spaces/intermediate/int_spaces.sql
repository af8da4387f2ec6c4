select encoder, unnest(space) from {{ ref('int_clip_selection') }} where space is not null
