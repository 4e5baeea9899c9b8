% The part of the system written in Prolog that every run needs.
