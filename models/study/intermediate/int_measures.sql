select * from {{ ref('stg_measures') }}
union all
select *
from {{ ref('stg_built_in_measures') }}
where measure not in (select measure from {{ ref('stg_measures') }})
