select * exclude (ranking, points)
from {{ ref('int_placed_sets') }}
order by encoder, language
