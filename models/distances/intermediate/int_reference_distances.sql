select
    pairs.language_a,
    pairs.language_b,
    pairs.geographic_km,
    lexical.ldnd as lexical_ldnd,
    lexical.n_concepts as n_shared_concepts,
    pairs.same_family,
    pairs.shares_word_list,
    pairs.shares_coordinates
from {{ ref('int_language_pairs') }} as pairs
left join {{ ref('int_lexical_distances') }} as lexical using (doculect_a, doculect_b, keep_loans)
where pairs.purpose = 'study'
