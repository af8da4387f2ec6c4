{{ config(materialized='view') }}

select * exclude (purpose) from {{ ref('int_all_language_facts') }} where purpose = 'placement'
