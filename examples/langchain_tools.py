"""The game as LangChain tools. It needs the `langchain` extra. Give `play` any chat model that can call tools."""

from typing import Any

import msgspec
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool, ToolException

from runner import GameClient, ModelFault, State


def balatro_tools(client: GameClient) -> list[BaseTool]:
    """A tool for each action. Each answers with the new state, or with why the move was refused."""

    def tool_for(name: str, description: str, parameters: dict[str, Any]) -> BaseTool:
        def move(**args: Any) -> str:
            try:
                return _shown(client.execute_action({"tool": name, "args": args}))
            except ModelFault as fault:
                raise ToolException(f"{fault.code}: {fault.explanation}") from None

        return StructuredTool(
            name=name, description=description, args_schema=parameters, func=move, handle_tool_error=True
        )

    return [tool_for(**tool["function"]) for tool in client.get_tools()]


def play(model: BaseChatModel, client: GameClient, seed: str) -> list[BaseMessage]:
    """Until the game ends or the model stops calling tools. Calls are made in turn, as a client takes one at a time."""
    tools = {tool.name: tool for tool in balatro_tools(client)}
    agent = model.bind_tools(list(tools.values()))
    messages: list[BaseMessage] = [HumanMessage(f"Play Balatro with the tools.\n{_shown(client.start_run(seed))}")]
    while not client.outcome:
        messages.append(answer := agent.invoke(messages))
        if not answer.tool_calls:
            break
        for call in answer.tool_calls:
            if tool := tools.get(call["name"]):
                messages.append(tool.invoke(call))
            else:
                messages.append(ToolMessage("There is no such tool.", tool_call_id=call["id"], status="error"))
    return messages


def _shown(state: State) -> str:
    return msgspec.json.encode(state).decode()
