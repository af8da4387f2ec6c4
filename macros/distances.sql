{#
    Steps 3 and 4 of the method: from the clips' coordinates to each pair's distance and its 90%
    interval. The models and `isophone place` both run these five queries, in this order.
    docs/methods/distances.md explains them. `spaces` is `int_spaces`.
#}

{# The clips of a language's unknown speakers make one row, whose speaker is NULL. #}
{% macro speaker_means(clips) %}
    with speakers as (
        select
            encoder,
            language,
            speaker,
            count(*) as n_clips,
            sum(duration_s) as duration_s,
            avg((preparation = 'joined')::integer) > 0.5 as is_word_list,
            list(coordinates) as points
        from {{ clips }}
        group by all
    )

    select * exclude (mean, error), round(error, 9) as clip_noise, mean as coordinates
    from ({{ with_means('speakers') }})
{% endmacro %}

{# Each language's mean, and the squared length of its error, which is its `noise`. #}
{% macro sample_means(speakers, spaces, is_in_centre='true') %}
    with sizes as (
        select
            encoder,
            language,
            count(*) as n_speakers,
            sum(n_clips) as n_clips,
            avg(is_word_list::integer) > 0.5 as is_word_list,
            list(coordinates) as points,
            -- A lone row borrows what it cannot show. Unknown speakers may be one voice or many.
            any_value(if(speaker is null and n_clips > 1, 0.5, 1)) as voice_share,
            any_value(coalesce(
                speakers.clip_noise, spaces.clip_noise * sqrt(10 / coalesce(duration_s, 10))
            )) + any_value(spaces.voice_noise) * voice_share as lone_noise
        from {{ speakers }} as speakers
        inner join {{ spaces }} as spaces using (encoder)
        group by all
    )

    select
        encoder,
        language,
        n_speakers,
        n_clips,
        if(is_word_list and spaces.centre = 'atlas', spaces.word_style, 0) as style,
        mean,
        list_dot_product(mean, mean) as length,
        coalesce(error, lone_noise) as whole_noise,
        -- What one clip borrows may be far off. So may what a village borrows, whose words are
        -- those of the other villages. Little of that is taken off, and the rest is doubt.
        n_speakers = 1 and (n_clips = 1 or spaces.centre = 'varieties') as is_bounded,
        if(n_speakers = 1 and not is_bounded, voice_share, 0) as voice_doubt,
        if(is_bounded, least(whole_noise, length), whole_noise) as noise,
        if(is_bounded, least(noise, spaces.most_borrowed * length), noise) as taken_off,
        (spaces.centre != 'atlas' and {{ is_in_centre }})::integer
        * if(spaces.balance_languages, 1, n_clips) as weight,
        coalesce(weight / nullif(sum(weight) over (partition by encoder), 0), 0) as centre_share
    from ({{ with_means('sizes') }}) as sizes
    inner join {{ spaces }} as spaces using (encoder)
{% endmacro %}

{# The mean product between different speakers, for each two languages and each with itself. #}
{% macro sample_products(speakers, means, spaces) %}
    with

    voices as (
        select
            speakers.*,
            (
                n_speakers * list_dot_product(coordinates, mean)
                - list_dot_product(coordinates, coordinates)
            ) / nullif(n_speakers - 1, 0) as with_fellows
        from {{ speakers }} as speakers
        inner join {{ means }} using (encoder, language)
    ),

    -- How the products vary from speaker to speaker is what leaving each one out would show.
    every_pair as (
        select
            encoder,
            language_a,
            language_b,
            avg(product) as product,
            var_samp(product) as product_variance,
            covar_samp(product, with_fellows) as covariance,
            var_samp(with_fellows) as square_variance
        from (
            select
                encoder, a.language as language_a, b.language as language_b, a.with_fellows,
                list_dot_product(a.coordinates, b.mean) as product
            from voices as a
            inner join {{ means }} as b using (encoder)
        )
        group by all
    ),

    same_speaker as (
        select
            a.encoder, a.language as language_a, b.language as language_b, count(*) as n_same,
            sum(list_dot_product(a.coordinates, b.coordinates)) as same_total
        from {{ speakers }} as a
        inner join {{ speakers }} as b
            on a.encoder = b.encoder
            and (a.speaker is null) = (b.speaker is null)
            and coalesce(a.speaker, a.language) = coalesce(b.speaker, b.language)
        group by all
    ),

    corrected as materialized (
        select
            pairs.* replace (case
                when n_same is null then product
                when n_same < a.n_speakers * b.n_speakers
                    then (a.n_speakers * b.n_speakers * product - same_total)
                    / (a.n_speakers * b.n_speakers - n_same)
                when language_a = language_b then product - a.taken_off
                else product - least(spaces.voice_noise, a.taken_off, b.taken_off)
            end as product),
            a.centre_share as share_a,
            b.centre_share as share_b
        from every_pair as pairs
        left join same_speaker using (encoder, language_a, language_b)
        inner join {{ spaces }} as spaces using (encoder)
        inner join {{ means }} as a on (pairs.encoder, language_a) = (a.encoder, a.language)
        inner join {{ means }} as b on (pairs.encoder, language_b) = (b.encoder, b.language)
    ),

    -- A centre that comes from the study has the study's noise in it, which this takes out again.
    centre as (
        select
            encoder,
            language_a as language,
            sum(share_b * product)
            - sum(sum(share_a * share_b * product)) over (partition by encoder) / 2 as shift
        from corrected
        group by encoder, language_a
    )

    select pairs.* exclude (share_a, share_b) replace (product - a.shift - b.shift as product)
    from corrected as pairs
    inner join centre as a on (pairs.encoder, language_a) = (a.encoder, a.language)
    inner join centre as b on (pairs.encoder, language_b) = (b.encoder, b.language)
{% endmacro %}

{# Each language's squared length, whether it has a direction, and whether any of them differ. #}
{% macro sample_lengths(means, products, spaces, is_tested='true') %}
    with

    lengths as (
        select
            means.* exclude (mean),
            spaces.centre,
            spaces.axes_factor,
            products.product as square,
            spaces.axis_share * noise as axis_noise,
            spaces.language_share * noise as language_noise,
            n_speakers - 1 + spaces.borrowed_speakers as freedom,
            (n_speakers - 1) / freedom as own_weight,
            2 * spaces.axis_share * noise ^ 2
            * (1 + 1 / greatest(if(n_speakers > 1, n_speakers, n_clips) - 1, 1)) as chance_error,
            chance_error + (voice_doubt * spaces.voice_spread) ^ 2 as square_error,
            -- A few odd voices make most of that spread, and they have a direction all the same.
            chance_error + (voice_doubt * least(spaces.voice_spread, spaces.voice_noise)) ^ 2
                as usual_error,
            square > if(is_bounded, 0, spaces.least_deviations * sqrt(usual_error)) + 1e-9
                as is_off_centre
        from {{ means }} as means
        inner join {{ spaces }} as spaces using (encoder)
        inner join {{ products }} as products
            on (means.encoder, language, language) = (products.encoder, language_a, language_b)
    ),

    tested as (
        select *, square - (noise - taken_off) as least_square from lengths where {{ is_tested }}
    ),

    -- By chance, two samples of one language lie as far apart as their noise says.
    tests as (
        select
            products.encoder,
            case
                when
                    avg(
                        (a.least_square + b.least_square - 2 * product) / (a.noise + b.noise + 1e-9)
                    ) > any_value(noise_margin) + any_value(least_deviations)
                    * sqrt(4 * any_value(axis_share) / (count(distinct language_a) - 1))
                    then true
                when avg(a.is_bounded::integer) <= 0.5 then false
            end as languages_differ
        from {{ products }} as products
        inner join {{ spaces }} as spaces using (encoder)
        inner join tested as a on (products.encoder, language_a) = (a.encoder, a.language)
        inner join tested as b on (products.encoder, language_b) = (b.encoder, b.language)
        where language_a != language_b
        group by products.encoder
    )

    select
        lengths.*,
        tests.languages_differ,
        is_off_centre and (centre = 'atlas' or languages_differ is not false) as has_direction
    from lengths
    left join tests using (encoder)
{% endmacro %}

{# Each ordered pair of languages that have a direction. #}
{% macro pair_distances(products, samples) %}
    with sides as materialized (
        select
            products.encoder,
            language_a,
            language_b,
            product / sqrt(a.square * b.square) as cosine,
            least(a.style, b.style) as shared_style,
            -- The variance that the speakers of `a` give the cosine: by the jackknife, and as the
            -- space would have it. Both hold noise times noise, which belongs half to each side.
            coalesce(
                product_variance / b.square
                - 2 * cosine * covariance / sqrt(a.square * b.square)
                + cosine ^ 2 * square_variance / a.square, 0
            ) / a.square / a.n_speakers as jackknife,
            a.axis_noise * b.noise / a.square / b.square as in_common,
            a.language_noise / a.square * greatest(1 - cosine ^ 2, 0) + in_common
            + cosine ^ 2 * a.square_error / a.square ^ 2 / 4 as borrowed,
            a.axes_factor * greatest(
                a.own_weight * jackknife + (1 - a.own_weight) * borrowed - in_common / 2,
                borrowed / 4
            ) + (cosine * (a.noise - a.taken_off) / a.square / 2) ^ 2 as variance,
            variance * {{ t_quantile('a.freedom') }} ^ 2 as reach
        from {{ products }} as products
        inner join {{ samples }} as a on (products.encoder, language_a) = (a.encoder, a.language)
        inner join {{ samples }} as b on (products.encoder, language_b) = (b.encoder, b.language)
        where a.has_direction and b.has_direction and language_a != language_b
    )

    -- Sums in parallel differ in their last bits, which rounding keeps out of the results.
    select
        one.encoder,
        one.language_a,
        one.language_b,
        round(least(greatest(1 - (one.cosine + other.cosine) / 2, 0), 2), 9) as distance,
        round(greatest(distance - sqrt(one.reach + other.reach), 0), 9) as distance_low,
        -- Word lists sound alike for being word lists, by more than the space has learnt to ignore.
        round(least((distance + sqrt(one.reach + other.reach)) / (1 - one.shared_style), 2), 9)
            as distance_high,
        round(one.variance, 12) as variance_a,
        round(other.variance, 12) as variance_b
    from sides as one
    inner join sides as other
        on (one.encoder, one.language_a, one.language_b)
        = (other.encoder, other.language_b, other.language_a)
{% endmacro %}
