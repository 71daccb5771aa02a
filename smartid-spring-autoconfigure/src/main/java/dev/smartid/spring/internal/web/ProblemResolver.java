package dev.smartid.spring.internal.web;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.smartid.SmartIdException;
import jakarta.persistence.PersistenceException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.TypeMismatchException;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.convert.ConversionFailedException;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.transaction.TransactionException;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Answers the library's exceptions with problem details. It yields to an {@code @ExceptionHandler}
 * that is meant for the exception, but not to one that catches everything and would say 500.
 */
public final class ProblemResolver implements HandlerExceptionResolver, Ordered {
  private static final System.Logger LOG = System.getLogger(ProblemResolver.class.getName());

  /** What frameworks wrap an exception in. One that the application has wrapped is left to it. */
  private static final List<Class<?>> WRAPPERS =
      List.of(
          SmartIdException.class,
          TypeMismatchException.class,
          ConversionFailedException.class,
          HttpMessageNotReadableException.class,
          DataAccessException.class,
          TransactionException.class,
          PersistenceException.class);

  private final ApplicationContext context;
  private final Map<Class<?>, ExceptionHandlerMethodResolver> handlers = new ConcurrentHashMap<>();
  private volatile @Nullable List<ControllerAdviceBean> advice;

  public ProblemResolver(ApplicationContext context) {
    this.context = context;
  }

  /** Just before Spring MVC's own resolvers. */
  @Override
  public int getOrder() {
    return -1;
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception exception) {
    if (response.isCommitted() || WRAPPERS.stream().noneMatch(type -> type.isInstance(exception))) {
      return null;
    }
    List<Throwable> chain = new ArrayList<>();
    Problem problem = null;
    for (Throwable cause = exception;
        cause != null && !chain.contains(cause);
        cause = cause.getCause()) {
      chain.add(cause);
      if (cause instanceof SmartIdException refusal) {
        problem = Problem.of(refusal);
        break;
      }
    }
    if (problem == null || isHandled(chain, handler)) {
      return null;
    }
    LOG.log(System.Logger.Level.DEBUG, "Answering with " + problem.status(), exception);
    try {
      send(problem, request, response);
    } catch (IOException e) {
      LOG.log(System.Logger.Level.DEBUG, "Could not send the problem details.", e);
    }
    return new ModelAndView();
  }

  private static void send(
      Problem problem, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String accept = request.getHeader(HttpHeaders.ACCEPT);
    if (accept != null && accept.startsWith(MediaType.TEXT_HTML_VALUE)) {
      response.sendError(
          problem.status().value(), problem.detail()); // a browser gets the error page
      return;
    }
    response.setStatus(problem.status().value());
    response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
    response.getOutputStream().write(JSON.std.asBytes(problem.document(request.getRequestURI())));
  }

  private boolean isHandled(List<Throwable> chain, @Nullable Object handler) {
    Class<?> controller = handler instanceof HandlerMethod method ? method.getBeanType() : null;
    List<ControllerAdviceBean> all = advice;
    if (all == null) {
      all = ControllerAdviceBean.findAnnotatedBeans(context);
      advice = all;
    }
    for (ControllerAdviceBean bean : all) {
      if (bean.isApplicableToBeanType(controller)
          && !isOfSpringDataRest(bean.getBeanType())
          && handles(bean.getBeanType(), chain)) {
        return true;
      }
    }
    return handles(controller, chain);
  }

  /** Its advice answers an id that it cannot convert with 500. */
  private static boolean isOfSpringDataRest(@Nullable Class<?> advice) {
    return advice != null && advice.getName().startsWith("org.springframework.data.rest.");
  }

  private boolean handles(@Nullable Class<?> bean, List<Throwable> chain) {
    if (bean == null) {
      return false;
    }
    ExceptionHandlerMethodResolver methods =
        handlers.computeIfAbsent(bean, ExceptionHandlerMethodResolver::new);
    Method catchAll = methods.resolveMethodByExceptionType(RuntimeException.class);
    return chain.stream()
        .filter(RuntimeException.class::isInstance)
        .map(link -> methods.resolveMethodByExceptionType(link.getClass()))
        .anyMatch(method -> method != null && !method.equals(catchAll));
  }
}
