with

pairs as (
    select distinct doculect_a, doculect_b, keep_loans from {{ ref('int_language_pairs') }}
),

word_lists as (
    select
        doculect,
        struct_pack(
            doculect, words := list(struct_pack(concept, form, is_loan) order by concept, synonym)
        ) as word_list
    from {{ ref('stg_asjp_forms') }}
    where doculect in (select unnest([doculect_a, doculect_b]) from pairs)
    group by doculect
),

from_release as (
    select pairs.*, compare_word_lists(a.word_list, b.word_list, pairs.keep_loans) as compared
    from pairs
    inner join word_lists as a on pairs.doculect_a = a.doculect
    inner join word_lists as b on pairs.doculect_b = b.doculect
)

select doculect_a, doculect_b, keep_loans, compared.ldnd, compared.n_concepts
from from_release
union all
-- Distances never mix two releases, so an ingested one replaces the whole built-in table.
select
    pairs.*,
    if(keep_loans, built_in.ldnd_with_loans, built_in.ldnd) as ldnd,
    if(keep_loans, built_in.n_concepts_with_loans, built_in.n_concepts) as n_concepts
from pairs
inner join {{ ref('stg_built_in_ldnd') }} as built_in using (doculect_a, doculect_b)
where not exists (select 1 from {{ ref('stg_asjp_doculects') }})
