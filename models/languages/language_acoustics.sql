select * from {{ ref('int_language_acoustics') }} order by encoder, language
