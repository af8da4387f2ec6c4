select
    placed.encoder,
    placed.language,
    neighbors.language as neighbor,
    neighbors.name as neighbor_name,
    neighbors.family,
    neighbors.subfamily,
    neighbors.is_genealogical,
    neighbors.macroarea,
    neighbors.glottocode,
    neighbors.classification,
    neighbors.latitude as neighbor_latitude,
    neighbors.longitude as neighbor_longitude,
    exists(
        select 1
        from {{ ref('stg_encoder_labels') }} as labels
        where
            labels.encoder = placed.encoder
            and labels.language in (neighbors.language, neighbors.base_language)
    ) as is_trained,
    pairs.latitude_a as latitude,
    pairs.longitude_a as longitude,
    pairs.same_family,
    lexical.ldnd as lexical_ldnd,
    pairs.geographic_km
from {{ ref('int_sets_to_place') }} as placed
inner join {{ ref('int_language_pairs') }} as pairs
    on placed.language = pairs.language_a and pairs.purpose = 'placement'
inner join {{ ref('int_placement_languages') }} as neighbors
    on pairs.language_b = neighbors.language
left join {{ ref('int_lexical_distances') }} as lexical using (doculect_a, doculect_b, keep_loans)
