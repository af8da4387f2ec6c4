-- What each language's label resolved to. An unknown label has its own text as its name.
create table raw.languages (
    language varchar not null,
    name varchar not null,
    is_known boolean not null,
    glottocode varchar,
    base_language varchar not null  -- the key of the encoder label that covers it
);

-- A row each for 'glottolog' and 'asjp': the official release once ingested, else the built-in one.
create table raw.releases (
    name varchar not null,
    version varchar,
    licence varchar,
    citation varchar,
    is_official boolean not null
);

-- The official Glottolog release. A dialect's parent is its language.
create table raw.glottolog (
    glottocode varchar not null,
    parent varchar,
    name varchar not null,
    level varchar not null,  -- 'family', 'language' or 'dialect'
    latitude double,
    longitude double,
    macroarea varchar,
    iso_639_3 varchar
);

-- The word lists of the official ASJP release.
create table raw.asjp_doculects (
    doculect varchar not null,
    iso_639_3 varchar,
    glottocode varchar,
    n_concepts integer not null  -- of the 40 core concepts
);

-- Their words for the 40 core concepts.
create table raw.asjp_forms (
    doculect varchar not null,
    concept varchar not null,
    synonym integer not null,  -- place among the words for this concept, from 1
    form varchar not null,
    is_loan boolean not null
);

-- The user's own facts. NULL leaves a fact as it was.
create table raw.language_overrides (
    language varchar not null,
    name varchar,
    glottocode varchar,
    latitude double,
    longitude double,
    asjp_doculect varchar,  -- 'none' withholds the word list
    label varchar  -- as the user typed it, which is how a village or other unit is matched
);

-- Typology and distances of the user's. ingest/measures/records.py describes an entry.
create table raw.measures (
    measure varchar not null,
    kind varchar not null,  -- 'inventory', 'features' or 'matrix'
    digest varchar not null,
    licence varchar,
    citation varchar,
    entries struct(
        label varchar, language varchar, feature varchar, value varchar, number double,
        world_share double
    )[] not null
);
