-- A table, since a view's text would keep a speaker named in the settings after `isophone remove`.
{{ config(materialized='table') }}

select {{ given_settings(source('build', 'build_log')) }} as given
