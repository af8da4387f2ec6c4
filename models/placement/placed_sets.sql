select * exclude (ranking, points, clips, pairs, donors, explanations)
from {{ ref('int_placed_sets') }}
order by encoder, language
