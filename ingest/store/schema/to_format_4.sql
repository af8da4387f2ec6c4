alter table raw.corpora add column if not exists joins_by_columns boolean default false;
