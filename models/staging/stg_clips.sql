{{ clips_with_persons(source('raw', 'clips'), source('raw', 'speakers')) }}
