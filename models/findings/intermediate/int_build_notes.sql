{# In a note, <noun> and <nouns> stand for the unit of analysis, such as village and villages. #}
{% set comparable = 'with lda_cosine, and coordinates or word lists of their own' %}
{% set requirements = {
    'a <noun> with enough clips':
        ['clip_coordinates', 'language_coordinates', 'components', 'quality_findings'],
    'two <nouns> with lda_cosine': ['neighbor_profiles', 'closest_pairs'],
    'three <nouns> with lda_cosine': ['trees', 'tree_nodes'],
    'four <nouns> with lda_cosine': [
        'leave_one_out', 'networks', 'network_languages', 'network_splits', 'network_vertices',
        'network_edges',
    ],
    'four <nouns> with lda_cosine, and half of all, with 10 used clips':
        ['sample_size_stability'],
    'three <nouns> ' ~ comparable: ['distance_correlations', 'dimension_correlations'],
    'four <nouns> ' ~ comparable: ['mantel_tests'],
    'four <nouns> with lda_cosine, coordinates and word lists of their own':
        ['regression_terms', 'regression_residuals'],
    'eight <nouns> with lda_cosine and some other measure':
        ['controlled_correlations', 'explained_variance'],
    'a tree in which Glottolog puts two <nouns> closer than a third': ['tree_agreement'],
    'a column such as gender or dialect, with two groups of two speakers in one <noun>':
        ['group_tests'],
    'two encoders that share four <nouns> with lda_cosine': ['encoder_agreement'],
} %}

with

settings as (
    select * from {{ ref('int_settings') }}
),

spaces as (
    select * from {{ ref('spaces') }}
),

left_out as (
    select
        encoder,
        'language_distances' as relation,
        concat(
            'Left out for having fewer than ',
            coalesce(
                any_value(settings.min_clips) || ' clips', '10 clips and under 20 s of speech'
            ),
            ': ',
            string_agg(
                concat(language, ' (', n_clips, ', in ' || round(duration_s)::integer || ' s', ')'),
                ', ' order by language
            ),
            '. Record more of each, or take them as they are with `--set min_clips=2`.'
        ) as note
    from {{ ref('language_samples') }}
    cross join settings
    where not is_analysed
    group by encoder
),

small_spaces as (
    select
        encoder,
        'language_distances' as relation,
        n_languages < 2 as is_empty,
        case
            when is_empty then 'it takes two <nouns> with enough clips.'
            when n_discriminants < 2
                then
                    'lda_cosine is NULL: in a space with one axis, such as two <nouns> make, '
                    || 'it is always 2. Add a <noun>, or use raw_cosine or fid.'
            when centre = 'varieties'
                then
                    'These <nouns> are measured from their own centre, since they are close '
                    || 'varieties. Compare their distances only with each other.'
            when space_size < 10
                then concat(
                    'The space has only ', space_size, ' <nouns>, which pushes lda_cosine up. ',
                    'Compare its values only with each other.'
                )
        end as note
    from spaces
),

requirements (relation, requirement) as (
    values
    {% for requirement, relations in requirements.items() %}
        {% for relation in relations %}
            ('{{ relation }}', '{{ requirement }}'),
        {% endfor %}
    {% endfor %}
),

filled as (
    {% for relation in requirements.values() | sum(start=[]) if relation != 'encoder_agreement' %}
        select distinct encoder, '{{ relation }}' as relation from {{ ref(relation) }}
        union all
    {% endfor %}
    select encoder, 'encoder_agreement'
    from spaces
    where not is_default or exists (from {{ ref('encoder_agreement') }})
),

empty_marts as (
    select
        encoder,
        relation,
        true as is_empty,
        case
            when encoder is null then 'there are no clips yet.'
            when n_languages = 0 then 'no <noun> has enough clips.'
            when relation = 'quality_findings' then 'no <noun> stands out from the rest.'
            when not languages_differ then 'these <nouns> cannot be told apart.'
            when relation = 'leave_one_out' and n_languages >= 4 and n_discriminants > 1
                then 'no <noun> changes place when another is left out.'
            when relation like 'network%' and n_languages > 100 and n_discriminants > 1
                then 'the network has too many splits to fit. Choose fewer `languages`.'
            else concat('it takes ', requirement, '.')
        end as note
    from requirements
    left join spaces on true
    anti join filled using (encoder, relation)
),

no_differences as (
    select
        encoder,
        'language_distances' as relation,
        concat(
            'These <nouns> cannot be told apart: they differ no more than samples of one ',
            '<noun> would. So there is no tree, map or correlation. Check the labels, or record ',
            'more speakers.'
        ) as note
    from spaces
    where not languages_differ
),

no_consensus as (
    select
        encoder,
        'trees' as relation,
        'No consensus tree: it takes four <nouns>, and half of all, with 15 used clips.' as note
    from {{ ref('trees') }}
    group by encoder
    having not bool_or(kind = 'consensus')
),

no_intervals as (
    select
        encoder,
        unnest(['language_distances', 'tree_nodes']) as relation,
        'No intervals, and no support for branches: they take `correct_noise`.' as note
    from spaces
    cross join settings
    where n_languages > 1 and not settings.correct_noise
),

common_findings as (
    select
        encoder,
        'languages' as relation,
        concat(
            'These findings are too common here for `quality_findings`: ',
            string_agg(concat(finding, ' (', n_found, ')'), ', ' order by finding), '.'
        ) as note
    from (
        select encoder, finding, count(*) as n_found
        from {{ ref('int_findings') }}
        where is_common
        group by all
    )
    group by encoder
),

no_genders as (
    select
        encoder,
        'components' as relation,
        'No tests by gender: they take clips marked female and male.' as note
    from {{ ref('components') }}
    group by encoder
    having count(ks_statistic) = 0
),

no_unit as (
    select
        encoder,
        'clips' as relation,
        concat(count(*), ' clips have no ', any_value(settings.unit), ' and are left out.') as note
    from {{ ref('int_clips') }}
    cross join settings
    where language is null and not is_for_placing
    group by encoder
),

mixed_units as (
    select
        encoder,
        'languages' as relation,
        concat(
            'These pool clips of several languages: ',
            string_agg(language, ', ' order by language), '. `--unit language,',
            (select unit from settings), '` keeps the languages apart.'
        ) as note
    from (
        select encoder, language
        from {{ ref('int_clips') }}
        where is_in_study
        group by all
        having count(distinct spoken_language) > 1
    )
    group by encoder
),

notes as (
    select * from left_out
    union all by name
    select * from small_spaces
    union all by name
    select * from empty_marts
    union all by name
    select * from no_differences
    union all by name
    select * from no_consensus
    union all by name
    select * from no_intervals
    union all by name
    select * from common_findings
    union all by name
    select * from no_genders
    union all by name
    select * from no_unit
    union all by name
    select * from mixed_units
)

select
    encoder,
    relation,
    replace(replace(
        concat(case when is_empty then 'Empty: ' end, notes.note), '<nouns>', settings.nouns
    ), '<noun>', settings.noun) as note,
    is_empty is true as is_empty
from notes
cross join settings
where notes.note is not null
