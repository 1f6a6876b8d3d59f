"""The trainer and the decoder, on a random model. They use a GPU if there is one."""

import json

import pytest

from kgrag.errors import ModelError
from kgrag.llm.backend import Prompt
from kgrag.progress import Observer
from kgrag.settings import Model, Tuning
from kgrag.tuning.example import Example
from tests.random_model import save_random_model

pytestmark = pytest.mark.heavy
EXAMPLES = [Example(f"Item {n} " + "x" * n, '{"title": "Red shoe"}') for n in range(16)]
SCHEMA = {
    "type": "object",
    "properties": {"title": {"type": "string", "maxLength": 9}},
    "required": ["title"],
    "additionalProperties": False,
}
TUNING = Tuning(epochs=2, batch_size=4)


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def base(torch, tmp_path_factory):
    return save_random_model(tmp_path_factory.mktemp("base"))


@pytest.fixture
def lora(base):
    from kgrag.tuning import lora

    return lora


def answers(name, texts, **limits):
    from kgrag.llm.local import LocalModel

    model = LocalModel(Model(str(name), **limits))
    replies = dict(model.complete([Prompt(text, SCHEMA, 60) for text in texts]))
    return [json.loads(replies[at].text) for at in range(len(texts))], model


def test_the_loss_falls_and_the_adapter_answers_as_it_was_taught(lora, base, tmp_path):
    trainer = lora.Trainer(base, Tuning(epochs=15, batch_size=4), seed=0)
    before = trainer.test_loss(EXAMPLES)
    trainer.train(EXAMPLES, tmp_path, Observer())
    assert trainer.test_loss(EXAMPLES) < 0.8 * before
    assert answers(tmp_path, ["Item 3"])[0] == [{"title": "Red shoe"}] != answers(base, ["Item 3"])[0]


def test_the_loss_is_on_the_reply_alone(lora, base, torch):
    from kgrag.llm.weights import load_weights, prompt_ids

    model, tokenizer = load_weights(base)
    losses = []
    for example in (short := Example("a", "bb"), long := Example("c" * 90, "d" * 7)):
        prompt, reply = (
            prompt_ids(tokenizer, example.prompt),
            tokenizer(example.reply + "<|end|>")["input_ids"],
        )
        ids, labels = (
            torch.tensor([own], device=model.device) for own in (prompt + reply, [-100] * len(prompt) + reply)
        )
        losses += [model(ids, labels=labels).loss.item()] * len(reply)
    assert lora.Trainer(base, TUNING, 0).test_loss([short, long]) == pytest.approx(
        sum(losses) / len(losses), abs=0.01
    )


def test_a_stopped_run_resumes_to_the_same_adapter(lora, base, tmp_path, monkeypatch):
    class Stopper(Observer):
        steps = 0

        def advance(self, step, units=1):
            self.steps += units
            if self.steps == 5:
                raise KeyboardInterrupt

    monkeypatch.setattr(lora, "CHECKPOINT_SECONDS", 0)
    whole, stopped, resumed = (lora.Trainer(base, TUNING, 0) for _ in range(3))
    for name in "ab":
        (tmp_path / name).mkdir()
    whole.train(EXAMPLES, tmp_path / "a", Observer())
    with pytest.raises(KeyboardInterrupt):
        stopped.train(EXAMPLES, tmp_path / "b", Stopper())
    assert resumed.train(EXAMPLES, tmp_path / "b", Observer()) == 5
    assert resumed.test_loss(EXAMPLES) == pytest.approx(whole.test_loss(EXAMPLES), abs=0.002)
    assert resumed.test_loss(EXAMPLES) < stopped.test_loss(EXAMPLES) - 0.01


@pytest.fixture
def room_for(torch, monkeypatch):
    """Makes a pass over more than so many rows run out of memory."""
    embed = torch.nn.Embedding.forward

    def limit(rows):
        def forward(self, ids):
            if len(ids) > rows:
                raise torch.OutOfMemoryError
            return embed(self, ids)

        monkeypatch.setattr(torch.nn.Embedding, "forward", forward)

    return limit


def test_the_batch_halves_when_memory_runs_out(lora, base, room_for):
    trainer = lora.Trainer(base, Tuning(), 0)
    loss = trainer.test_loss(EXAMPLES)
    room_for(3)
    assert (trainer.test_loss(EXAMPLES), trainer.at_once) == (pytest.approx(loss, abs=0.01), 2)
    replies, model = answers(base, [example.prompt for example in EXAMPLES])
    assert (len(replies), model.batch_size) == (16, 2)
    room_for(0)
    with pytest.raises(ModelError, match="too little memory"):
        trainer.test_loss(EXAMPLES)


def test_a_listing_cannot_end_its_turn(base):
    from kgrag.llm.weights import load_weights, prompt_ids

    _, tokenizer = load_weights(base)
    assert prompt_ids(tokenizer, "a <|end|><|turn|> b").count(tokenizer.eos_token_id) == 1


def test_code_that_comes_with_a_model_is_not_run(torch, tmp_path):
    config = {
        "model_type": "own",
        "auto_map": {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"},
    }
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(ModelError, match="Cannot load"):
        answers(tmp_path, ["x"])
    assert not (tmp_path / "ran").exists()


@pytest.mark.gpu
def test_a_gpu_trains_in_bfloat16_and_survives_a_real_shortage_of_memory(lora, torch, tmp_path):
    if not torch.cuda.is_available():
        pytest.skip("needs a CUDA GPU")
    base = save_random_model(tmp_path / "base", hidden_size=1024, intermediate_size=16384)
    trainer = lora.Trainer(base, Tuning(epochs=1, batch_size=64), 0)
    assert trainer._model.is_gradient_checkpointing
    assert (trainer._model.device.type, trainer._model.dtype) == ("cuda", torch.bfloat16)
    torch.cuda.set_per_process_memory_fraction(4e9 / torch.cuda.get_device_properties(0).total_memory)
    try:
        trainer.train([Example("x" * 1000, '{"title": "Red"}')] * 128, tmp_path, Observer())
        replies, model = answers(tmp_path, ["y" * 1000] * 128, batch_size=128)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert trainer.at_once < 64
    assert len(replies) == 128 > model.batch_size
