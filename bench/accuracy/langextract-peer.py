# Reads a job as JSON, runs langextract with its defaults, and prints each document's mentions.
import json
import sys
from importlib.metadata import version

import langextract as lx
from langextract.providers.openai import OpenAILanguageModel

job = json.load(sys.stdin)
example = lx.data.ExampleData("Rosa left Lisbon .", [lx.data.Extraction("PER", "Rosa"), lx.data.Extraction("GPE", "Lisbon")])


def mentions(document):
    model = OpenAILanguageModel(model_id=f"langextract {document['id']}", api_key="dummy", base_url=job["baseURL"])
    result = lx.extract(
        document["text"],
        prompt_description=job["instruction"],
        examples=[example],
        model=model,
        max_char_buffer=job["chunkSize"],
        use_schema_constraints=False,
        show_progress=False,
    )
    places = [(one.extraction_class, one.char_interval or lx.data.CharInterval()) for one in result.extractions]
    return [{"type": kind, "start": place.start_pos, "end": place.end_pos} for kind, place in places]


json.dump({"version": version("langextract"), "found": [mentions(one) for one in job["documents"]]}, sys.stdout)
