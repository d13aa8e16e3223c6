from tests.support.conversations import Conversation


def test_a_shared_transcript_keeps_its_commands(ana, ben, tmp_path):
    talk = Conversation(tmp_path / "shop").person("Oil the crane.")
    job = ana.past_jobs.capture(talk.tool("Bash", "", is_error=True, command="winch up").path)
    ana.sync.sharing.share_job(job.id)
    for space in (ana, ben):
        space.sync.set_remote(space.sync.status().url, transcripts=True)
        space.sync.run()
    assert list(ben.jobs.turns(job.id)) == list(ana.jobs.turns(job.id))
    assert [(turn.command, turn.failed) for turn in ben.jobs.turns(job.id)][1] == ("winch up", True)
    assert ben.jobs.get(job.id).read == job.size
