select encoder, language, unnest(points, recursive := true)
from {{ ref('int_placed_sets') }}
