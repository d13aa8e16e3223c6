from spacekeeper.adapters.models.discovery import LocalServer, find_local_servers
from tests.support.scripted_model import ScriptedModel


def test_only_model_servers_that_answer_are_found():
    with ScriptedModel(models=["qwen3", "nomic-embed-text"]) as server:
        with ScriptedModel() as stopped:
            pass
        url = f"{server.url}/v1"
        candidates = {"Stopped": stopped.url, "Other": f"{server.url}/other", "Ollama": url}
        assert find_local_servers(candidates) == [LocalServer("Ollama", url, ["qwen3"])]
