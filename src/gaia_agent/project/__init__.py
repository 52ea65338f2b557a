"""A user's own prompt, tools and skills: writing a new project, and loading one."""
