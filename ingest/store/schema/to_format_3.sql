-- Format 2 put all atlases that were called atlas.parquet into one corpus, with the first's credits.
create temp table later_atlases as
select origin, 'atlas (file) (' || row_number() over (order by min(rowid)) || ')' as name
from raw.recordings
where role = 'reference' and corpus = 'atlas (file)' and stated_duration_s is not null
group by origin
qualify row_number() over (order by min(rowid)) > 1;

insert into raw.corpora by name
select corpora.* exclude (licence, citation) replace (name as corpus)
from raw.corpora, later_atlases
where role = 'reference' and corpus = 'atlas (file)';

update raw.recordings set corpus = name
from later_atlases
where recordings.origin = later_atlases.origin and corpus = 'atlas (file)';

update raw.clips set corpus = name
from raw.recordings inner join later_atlases using (origin)
where clips.corpus = 'atlas (file)' and clip_id = recording_id;

drop table later_atlases;
