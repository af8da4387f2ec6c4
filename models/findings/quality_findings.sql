select encoder, language, finding, value, detail
from {{ ref('int_findings') }}
where not is_common
order by encoder, language, finding
